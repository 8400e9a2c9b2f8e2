from benchmarks.admin.environment import Admin
from benchmarks.scripted.command import main

main(Admin(), environment="benchmarks.admin.environment:episode")
