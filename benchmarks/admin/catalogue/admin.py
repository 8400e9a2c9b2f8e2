from typing import Any

from django.contrib import admin
from django.urls import reverse
from django.utils.html import format_html

from benchmarks.admin.catalogue.models import Department, Employee, Machine, Supplier


@admin.register(Machine)
class MachineAdmin(admin.ModelAdmin):
    search_fields = ("name", "number", "serial")
    list_per_page = 20

    @admin.display(description="Owner")
    def owner_link(self, machine: Machine) -> str:
        if machine.owner is None:
            return "-"
        address = reverse("admin:catalogue_employee_change", args=[machine.owner.pk])
        return str(format_html('<a href="{}">{}</a>', address, machine.owner))

    @admin.action(description="Send selected machines for repair", permissions=["change"])
    def send_for_repair(self, request: Any, machines: Any) -> None:
        self.message_user(request, f"{machines.update(status='In repair')} machines were sent for repair.")

    @admin.action(description="Write off selected machines", permissions=["change"])
    def write_off(self, request: Any, machines: Any) -> None:
        self.message_user(request, f"{machines.update(status='Written off')} machines were written off.")


admin.site.register(Department)
admin.site.register(Employee)
admin.site.register(Supplier, list_per_page=10)  # and no search box

LAYOUTS: dict[type, dict[str, tuple[Any, Any]]] = {  # each option as recorded, and as changed
    Machine: {
        "list_display": (
            ("name", "number", "department", "owner_link", "status"),
            ("status", "owner_link", "location", "name", "department", "number"),
        ),
        "list_display_links": (("name",), ("name",)),
        "list_filter": (("department", "status"), ("status", "department")),
        "fields": (None, ("serial", "location", "status", "owner", "department", "number", "name")),
        "actions": (("send_for_repair", "write_off"), ("write_off", "send_for_repair")),
        "actions_on_top": (True, False),
        "actions_on_bottom": (False, True),
    },
    Employee: {"fields": (None, ("phone", "name")), "save_on_top": (False, True)},
    Supplier: {
        "list_display": (("name", "city", "approved"), ("approved", "city", "name")),
        "list_display_links": (("name",), ("name",)),
        "fields": (None, ("approved", "city", "name")),
        "list_per_page": (10, 7),
    },
}


def arrange(changed: bool) -> None:
    for model, options in LAYOUTS.items():
        for option, values in options.items():
            setattr(admin.site.get_model_admin(model), option, values[changed])
