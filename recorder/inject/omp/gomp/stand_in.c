/*
 * This library has libgomp's name and version names, and needs libomp. Once it is preloaded, the loader looks for no
 * other libgomp, whatever the program's search path, and finds the entry points in libomp.
 */
const char tracerec_stand_in = 0;
