from django.db import models

from benchmarks.admin.rows import STATUSES


class Named(models.Model):
    name = models.CharField(max_length=80)

    class Meta:
        abstract = True
        ordering = ("name", "id")

    def __str__(self) -> str:
        return str(self.name)


class Department(Named):
    pass


class Employee(Named):
    phone = models.CharField(max_length=20)


class Supplier(Named):
    city = models.CharField(max_length=40)
    approved = models.BooleanField(default=False)


class Machine(Named):
    number = models.CharField("inventory number", max_length=10)
    department = models.ForeignKey(Department, models.PROTECT)
    owner = models.ForeignKey(Employee, models.PROTECT, null=True, blank=True)
    status = models.CharField(max_length=20, choices=[(status, status) for status in STATUSES], default=STATUSES[0])
    location = models.CharField(max_length=40, blank=True)
    serial = models.CharField("serial number", max_length=20, blank=True)
