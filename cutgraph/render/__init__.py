"""From an edit record to files: the montage, its storyboard, and timelines for editing programs."""
