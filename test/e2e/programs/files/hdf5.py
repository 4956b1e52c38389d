"""Writes and reads with h5py and with Python's own files."""
import shutil

import h5py
import numpy

with h5py.File("hdf5.dat", "w") as file:
    file["field"] = numpy.ones((500, 500))
    file.create_dataset("chunked", data=numpy.arange(100000), chunks=(1000,))
with h5py.File("hdf5.dat") as file:
    total = file["field"][:100].sum() + file["chunked"][:].sum()
with open("total.dat", "w") as text:
    print(total, file=text)
shutil.copyfile("hdf5.dat", "copy.dat")
