viewer_files += files('call_pane.js', 'details.js', 'heat_map.js', 'metric_pane.js', 'outline.js', 'pane.js',
  'system_pane.js', 'view.js', 'cube.css')
