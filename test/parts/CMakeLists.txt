add_test_folder(parts test_main)
