viewer_files += files('bars.js', 'filters.js', 'flows.js', 'matrix.js', 'misses.js', 'messages.css', 'view.js')
