"""The built-in reader: phrase lists and small linear models, with one finder for each finding."""
