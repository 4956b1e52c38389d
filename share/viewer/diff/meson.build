viewer_files += files('change.js', 'diff.css', 'summary.js', 'tree.js', 'view.js')
