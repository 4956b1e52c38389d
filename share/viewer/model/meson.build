viewer_files += files('fields.js', 'figures.js', 'locations.js', 'model.js', 'rows.js', 'slices.js', 'trees.js')
