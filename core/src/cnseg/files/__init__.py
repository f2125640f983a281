"""Files in and out: the readers, the exporters, side tables and the result folder."""
