viewer_files += files('data.css', 'view.js')
