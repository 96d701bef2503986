//! The reference compiler: front ends, lanes and linking.
