"""The built-in claim checker: does a study support a recommendation?"""
