viewer_files += files('bands.js', 'data.js', 'describe.js', 'endings.js', 'frame.js', 'gestures.js', 'links.js',
  'places.js', 'scales.js', 'stacks.js', 'timeline.css', 'view.js', 'window_advice.js')
