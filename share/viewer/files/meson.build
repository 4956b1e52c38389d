viewer_files += files('files.css', 'view.js')
