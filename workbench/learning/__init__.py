"""Building blocks for techniques. Plugins reach them through ``workbench.api``."""
