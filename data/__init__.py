"""The made-up sample tracker that `dejabug demo` loads. Installed as `dejabug_data`."""
