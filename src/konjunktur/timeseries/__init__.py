"""Descriptions and tests of series. Rows are series of one length, without gaps."""
