CREATE TABLE cities (id INTEGER PRIMARY KEY, city TEXT, country TEXT);
CREATE TABLE wards (id INTEGER PRIMARY KEY, ward_name TEXT, floor INTEGER, city_id INTEGER);
CREATE TABLE patients (id INTEGER, insurer TEXT, city_id INTEGER);
CREATE TABLE tags (patient_id INTEGER, tag TEXT);
CREATE TABLE visits (id INTEGER PRIMARY KEY, ward_id INTEGER, patient_id INTEGER, day_key INTEGER, kind TEXT, payer TEXT, cents INTEGER);
CREATE TABLE beds (ward_id INTEGER, n INTEGER);
CREATE TABLE salaries (amount INTEGER);

INSERT INTO cities VALUES (1, '吉林市', 'CN'), (2, 'Pune', 'IN'), (3, 'Austin', 'US');
INSERT INTO wards VALUES (1, '内科', 1, 1), (2, '外科', 2, 2), (3, 'Eye Care', 2, 3), (4, '儿科', 3, 1);
INSERT INTO patients VALUES (1, '平安', 1), (2, 'O''Neil Mutual', 2), (3, NULL, 3), (4, '其他', 1);
INSERT INTO tags VALUES (1, 'vip'), (1, 'smoker'), (2, 'vip');
INSERT INTO visits VALUES
  (1, 1, 1, 20240229, 'E', '平安', 1050), (2, 1, 2, 20241231, 'R', '自费', 2000), (3, 2, 3, 20250101, 'E', '自费', 3025),
  (4, 3, 4, 20250228, 'R', '平安', 4000), (5, 1, 1, 20250301, 'T', '自费', 9900), (6, NULL, 2, 20250331, 'R', '自费', 501);
INSERT INTO beds VALUES (1, 2), (1, 2), (2, 3), (4, 5);
INSERT INTO salaries VALUES (1);
