CREATE TABLE hotels (id INTEGER PRIMARY KEY, name TEXT, city TEXT, brand TEXT, stars INTEGER, opened_on DATE);
CREATE TABLE guests (id INTEGER PRIMARY KEY, name TEXT, tier TEXT, country TEXT, home_city TEXT, age INTEGER, joined_on DATE);
CREATE TABLE bookings (id INTEGER PRIMARY KEY, hotel_id INTEGER, guest_id INTEGER, booked_at DATETIME, check_in DATE, source TEXT, room_type TEXT, status TEXT, nights INTEGER, room_fee REAL, is_group INTEGER, payment TEXT);
CREATE TABLE reviews (id INTEGER PRIMARY KEY, booking_id INTEGER, posted_on DATE, score INTEGER);
CREATE TABLE expenses (id INTEGER PRIMARY KEY, hotel_id INTEGER, paid_on DATE, kind TEXT, amount REAL);

INSERT INTO hotels VALUES (1, '西湖一号', '杭州市', '云栖', 5, '2019-03-01'),
  (2, '外滩店', '上海市', '云栖', 5, '2020-05-01'),
  (3, '北京南站店', '北京市', '七天', 3, '2021-01-01'),
  (4, 'May Garden', '上海市', '四季', 4, '2023-06-01'),
  (5, '三亚湾店', '三亚市', '四季', 4, '2024-02-01'),
  (6, 'First Inn', '南京市', '七天', 3, '2025-01-01'),
  (7, '南京路店', '上海市', '如家', 3, '2018-01-01');
INSERT INTO guests (id, name, tier, country, home_city) VALUES (1, '住客1', '金卡', 'US', '南京市'), (2, '住客2', '非会员', 'IN', '成都市');
INSERT INTO bookings (id, source, room_type, status, payment) VALUES (1, '携程', '大床房', 'stayed', 'Check'), (2, '官网', '套房', 'cancelled', 'Monthly'),
  (3, 'Walk-in', '双床房', 'no_show', '公司'), (4, '其他', '套房', 'stayed', 'Card');
INSERT INTO expenses (id, kind) VALUES (1, '人工'), (2, '维修');
