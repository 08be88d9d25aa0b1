"""The SORT scale. Models number the grades by their place here, strongest first."""

GRADES = ("A", "B", "C")
