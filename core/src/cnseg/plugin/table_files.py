"""The table parser and writer, as a plugin may use them."""

from cnseg.tables.assembly import read_probe_table
from cnseg.tables.text import TextTable, read_table
from cnseg.tables.writing import write_table
