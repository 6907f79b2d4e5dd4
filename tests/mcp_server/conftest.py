from tests.assistant.conftest import material, no_vendor_variables, video_service, wan  # noqa: F401
