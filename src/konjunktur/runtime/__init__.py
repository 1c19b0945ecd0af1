"""What a run needs of the machine: its folders, its cache and its terminal."""
