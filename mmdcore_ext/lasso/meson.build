kernel_sources += files(
  'active_set.pyx',
  'cross_validation.pyx',
  'debiasing.pyx',
  'design_matrix.pyx',
  'fold_assignment.pyx',
  'lasso_options.pyx',
  'lasso_path.pyx',
  'lasso_solver.pyx',
)
