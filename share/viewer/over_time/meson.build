viewer_files += files('view.js')
