"""Manuscripts: tables of graded recommendations that cite a list of references."""
