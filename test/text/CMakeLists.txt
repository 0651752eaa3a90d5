add_test_folder(text test_main ${FARMHASH_LIBRARY})
