"""Queries on findings, sentences, feature vectors and corrections."""
