/* For a file that the KEM needs, but that also defines what the runner does. The runner's wins. */
#pragma weak main
#pragma weak randombytes
#pragma weak hal_get_time
