spanlab_script_tests(Launcher tests/launcher_test.sh LABEL quick)
spanlab_script_tests(Layout tests/layout_test.sh LABEL quick ARGUMENTS "${PROJECT_BINARY_DIR}")
spanlab_script_tests(Faults tests/faults_test.sh LABEL slow ARGUMENTS "${PROJECT_BINARY_DIR}")
spanlab_script_tests(Released tests/released_test.sh LABEL slow ARGUMENTS "${PROJECT_BINARY_DIR}")
