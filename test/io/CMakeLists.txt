add_test_folder(io test_main ${ISAL_LIBRARY})
