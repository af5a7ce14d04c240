"""One tree structure, one grower and one predictor for every tree learner.

``structure`` needs only NumPy. The other modules compile kernels, so plugins reach them lazily
through ``workbench.api.trees``.
"""
