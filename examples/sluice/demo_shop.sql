CREATE TABLE customers (
  id   INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  city TEXT NOT NULL
);

CREATE TABLE products (
  id    INTEGER PRIMARY KEY,
  name  TEXT NOT NULL,
  cents INTEGER NOT NULL
);

CREATE TABLE orders (
  id          INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers (id),
  product_id  INTEGER NOT NULL REFERENCES products (id),
  quantity    INTEGER NOT NULL,
  status      TEXT NOT NULL DEFAULT 'pending'
);

INSERT INTO customers (name, city) VALUES
  ('Amara Okafor', 'Lagos'), ('Li Wei', 'Hangzhou'), ('Sofia Duarte', 'Porto'),
  ('Noah Berg', 'Oslo'), ('Priya Nair', 'Kochi');

INSERT INTO products (name, cents) VALUES
  ('Kettle', 3900), ('Teapot', 2450), ('Green tea', 875), ('Cup', 600);

WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
INSERT INTO orders (customer_id, product_id, quantity, status)
SELECT 1 + i * 7 % 5, 1 + i % 11 % 4, 1 + i * i % 13 % 3, iif(i % 7 = 0, 'pending', 'paid') FROM n;
