viewer_files += files('chart.js', 'scaling.css', 'tables.js', 'view.js')
