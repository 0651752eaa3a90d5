add_test_folder(formats test_main ${ISAL_LIBRARY})
