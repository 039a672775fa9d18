"""Files, tables, workbooks, numbers and stored formats: what all readers and writers share."""
