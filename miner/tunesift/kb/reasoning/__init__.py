"""What HermiT concludes."""
