"""The genetic engine. A population is an array with a row per member and a column per gene.

Every operator works on a whole population at once, and returns new arrays.
"""
