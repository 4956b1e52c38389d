viewer_files += files('findings.js', 'post_mortem.js', 'tables.js', 'time_spent.js', 'view.js', 'overview.css')
