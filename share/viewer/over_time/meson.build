viewer_files += files('courses.js', 'time_axis.js', 'heat.js', 'metric_list.js', 'over_time.css', 'stack.js', 'view.js')
