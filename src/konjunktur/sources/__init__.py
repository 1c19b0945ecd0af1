"""From files, downloads and FRED to a panel."""
