"""Each platform's gradebook: where its marks go, and the file that it imports."""
