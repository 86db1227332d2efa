# A second layer, with what the shop lacks: a table that is reached in two ways,
# a join that is not many-to-one, integer dates, coded values and names that collide.
tables:
  - name: cities
    columns:
      - {name: id, role: primary_key}
      - {name: city, alias: [城市], sync: true}
      - {name: country, alias: [国家], sync: true}
  - name: wards
    columns:
      - {name: id, role: primary_key}
      - {name: ward_name, alias: [科室名称], sync: true}
      - {name: floor, alias: [楼层], sync: true}
      - {name: city_id, role: foreign_key}
  - name: patients
    alias: [患者]
    columns:
      - {name: id, role: primary_key}
      - {name: insurer, alias: [保险], sync: true}
      - {name: city_id, role: foreign_key}
  - name: tags
    columns:
      - {name: patient_id, role: primary_key}
      - {name: tag, alias: [标签], sync: true}
  - name: visits
    role: fact
    time: day_key
    columns:
      - {name: id, role: primary_key}
      - {name: ward_id, role: foreign_key}
      - {name: patient_id, role: foreign_key}
      - {name: day_key}
      - {name: kind, alias: [就诊类型], sync: true, valueAlias: {E: [急诊, emergency], R: [复诊, follow-up]}}
      - {name: payer, alias: [付款方], sync: true}
      - {name: cents, role: measure}
  - name: beds
    role: fact
    columns:
      - {name: ward_id, role: foreign_key}
      - {name: n, role: measure}
joins:
  - {from: wards.city_id, to: cities.id}
  - {from: patients.city_id, to: cities.id}
  - {from: patients.id, to: tags.patient_id}
  - {from: visits.ward_id, to: wards.id}
  - {from: visits.patient_id, to: patients.id}
  - {from: beds.ward_id, to: wards.id}
metrics:
  - {name: fees, alias: [诊疗费, 收入], expr: SUM(visits.cents) / 100, filter: "visits.kind <> 'T'"}
  - {name: visit_count, alias: [就诊次数], expr: COUNT(visits.id)}
  - {name: emergencies, alias: [急诊量], expr: "SUM(CASE WHEN visits.kind = 'E' THEN 1 ELSE 0 END)"}
  - {name: capacity, alias: [床位数], expr: SUM(beds.n)}
  - {name: load, alias: [负荷], expr: visit_count / capacity}
  - {name: billed, alias: [收入], expr: SUM(visits.cents)}
  - {name: satisfaction, alias: [满意度], relevant_columns: [visits.id]}
