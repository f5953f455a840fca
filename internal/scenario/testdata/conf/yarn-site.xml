<configuration/>
