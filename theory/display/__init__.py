"""What figures and notebook output share. matplotlib is imported only when a figure is made."""
