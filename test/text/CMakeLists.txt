find_package(Eigen3 REQUIRED NO_MODULE)
add_test_folder(text test_main ${FARMHASH_LIBRARY} Eigen3::Eigen)
