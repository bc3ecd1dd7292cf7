"""Reading what people and spreadsheets save: tables, numbers, times and lists of students."""
