"""Mechanical edits of real tests, found without any help from Banister."""
