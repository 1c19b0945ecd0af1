"""What people read: the page, the workbook, the plain files and the closing summary."""
