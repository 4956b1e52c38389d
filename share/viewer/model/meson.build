viewer_files += files('fields.js', 'model.js', 'rows.js', 'slices.js', 'trees.js')
