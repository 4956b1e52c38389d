viewer_files += files('fields.js', 'figures.js', 'model.js', 'rows.js', 'slices.js', 'trees.js')
