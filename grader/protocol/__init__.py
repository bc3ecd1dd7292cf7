"""The bottom layer: records, the wire format and the comparer."""
