# A third layer, with columns of numbers, rates, and values that are also common words.
tables:
  - name: hotels
    role: dim
    alias: [酒店]
    columns:
      - {name: id, role: primary_key}
      - {name: name, alias: [酒店, 酒店名称, 门店, hotel], sync: true}
      - {name: city, alias: [城市], sync: true}
      - {name: brand, alias: [品牌], sync: true}
      - {name: stars, alias: [星级, star rating]}
      - {name: opened_on, alias: [开业日期]}
  - name: guests
    role: dim
    columns:
      - {name: id, role: primary_key}
      - {name: name, alias: [住客, 客人, guest], sync: true}
      - {name: tier, alias: [会员级别, loyalty tier], sync: true, valueAlias: {金卡: [gold], 银卡: [silver], 白金卡: [platinum]}}
      - {name: country, alias: [国籍, 国家], sync: true, valueAlias: {US: [美国], Japan: [日本], China: [中国], IN: [印度, India]}}
      - {name: home_city, alias: [常住城市], sync: true}
      - {name: age, alias: [年龄]}
      - {name: joined_on, alias: [注册日期]}
  - name: bookings
    role: fact
    time: bookings.check_in
    columns:
      - {name: id, role: primary_key}
      - {name: hotel_id, role: foreign_key}
      - {name: guest_id, role: foreign_key}
      - {name: booked_at, alias: [预订时间, booking date]}
      - {name: check_in, alias: [入住日期]}
      - {name: source, alias: [来源, 预订渠道], sync: true}
      - {name: room_type, alias: [房型], sync: true}
      - {name: status, alias: [状态], sync: true, valueAlias: {cancelled: [已取消], stayed: [已入住], no_show: [未到店]}}
      - {name: nights, role: measure}
      - {name: room_fee, role: measure}
      - {name: is_group, alias: [是否团队]}
      - {name: payment, alias: [付款方式, payment method], sync: true}
  - name: reviews
    role: fact
    time: reviews.posted_on
    columns:
      - {name: id, role: primary_key}
      - {name: booking_id, role: foreign_key}
      - {name: posted_on}
      - {name: score, role: measure, alias: [评分]}
  - name: expenses
    role: fact
    time: expenses.paid_on
    columns:
      - {name: id, role: primary_key}
      - {name: hotel_id, role: foreign_key}
      - {name: paid_on}
      - {name: kind, alias: [费用类型, expense type], sync: true}
      - {name: amount, role: measure}
joins:
  - {from: bookings.hotel_id, to: hotels.id}
  - {from: bookings.guest_id, to: guests.id}
  - {from: reviews.booking_id, to: bookings.id}
  - {from: expenses.hotel_id, to: hotels.id}
metrics:
  - {name: room_revenue, alias: [房费收入, 营收, 收入, revenue], expr: SUM(bookings.room_fee), filter: "bookings.status = 'stayed'"}
  - {name: room_nights, alias: [间夜数, 间夜], expr: SUM(bookings.nights), filter: "bookings.status = 'stayed'"}
  - {name: booking_count, alias: [预订量, 预订数, number of bookings], expr: COUNT(bookings.id)}
  - {name: cancellations, alias: [取消量], expr: COUNT(bookings.id), filter: "bookings.status = 'cancelled'"}
  - {name: cancellation_rate, alias: [取消率], expr: cancellations / booking_count}
  - {name: adr, alias: [平均房价, average daily rate], expr: room_revenue / room_nights}
  - {name: unique_guests, alias: [入住人数], expr: COUNT(DISTINCT bookings.guest_id), filter: "bookings.status = 'stayed'"}
  - {name: avg_score, alias: [平均评分, average rating], expr: AVG(reviews.score)}
  - {name: top_fee, alias: [最高房费, highest fee], expr: MAX(bookings.room_fee)}
  - {name: cost, alias: [成本, 支出], expr: SUM(expenses.amount)}
  - {name: profit, alias: [利润], expr: room_revenue - cost}
  - {name: hotel_count, alias: [酒店数, 门店数, number of hotels], expr: COUNT(hotels.id)}
  - {name: new_members, alias: [新增会员数], expr: COUNT(guests.id), time: guests.joined_on}
