time zone: Europe/Berlin
deadline: 2026-03-04 23:59
grace: 15 minutes
penalty: 10% per day
max penalty: 15%
drop: secant
unreadable: zero
